// PyTorch code for a recipe. The fields start from the recipe submitted in the challenge.
import { computed, effect, untracked } from "@preact/signals";
import type { JSX } from "preact";
import { Figure } from "../../figures/Figure.tsx";
import { CodeListing, CopyCodeButton, getCurrentCode } from "../../figures/PyTorchCode.tsx";
import { RecipeFields, RecipeOptions, RecipeSettings } from "../../figures/RecipeFields.tsx";
import { NumberSetting } from "../../lib/fields.ts";
import { runAfterPaint } from "../../lib/frames.ts";
import { manifest } from "../../lib/manifest.ts";
import type { ChallengeRecipe } from "../../lib/types.ts";
import { Query } from "../../runtime/query.ts";
import { student } from "../../store/history.ts";
import { Button } from "../../ui/Button.tsx";
import { Controls, NumberField } from "../../ui/controls.tsx";
import { QueryResult } from "../../ui/QueryResult.tsx";

const recipe = new RecipeSettings("warmup-cosine", manifest.fields.recipe_warmup);
const steps = new NumberSetting(manifest.fields.recipe_steps);

const codeQuery = new Query(
  "get_recipe_code",
  () => ({ recipe: recipe.value, steps: steps.value, warmup_fraction: recipe.warmup.value }),
  { marksPaint: true },
);

// Compared as JSON, so that an equal copy of the recipe does not reset the learner's edits.
const submittedJson = computed(() => {
  const record = Object.values(student.value.challenges ?? {}).findLast((each) => each.handed_in);
  return JSON.stringify(record?.handed_in?.recipe ?? {});
});

// The submitted peak and clip are in the problem's hidden unit, so they are not copied.
effect(() => {
  const submitted: Partial<ChallengeRecipe> = JSON.parse(submittedJson.value);
  const warmup = submitted.warmup && submitted.warmup / manifest.challenge.updates;
  untracked(() =>
    recipe.setValue({ ...submitted, warmup, peak: recipe.peak.value, clip: recipe.clip.value }),
  );
});

export function RecipeCode(): JSX.Element {
  const settings = recipe.getNumberSettings(steps);
  const printRecipe = async (): Promise<void> => {
    const code = await getCurrentCode(codeQuery, settings, "The recipe was not printed.");
    if (code) runAfterPaint(print);
  };
  return (
    <Figure title="Your choice in PyTorch" requests={[codeQuery]}>
      <Controls>
        <RecipeFields recipe={recipe} />
        <NumberField setting={steps} />
      </Controls>
      <RecipeOptions recipe={recipe} warmupHint="share of the steps" />
      <div class="actions">
        <CopyCodeButton query={codeQuery} settings={settings} />
        <Button onClick={() => void printRecipe()}>Print the recipe</Button>
      </div>
      <QueryResult
        query={codeQuery}
        caption={() => "Supply model and compute_loss. Tune the peak again for each new problem."}
      >
        {(code) => <CodeListing code={code} settings={settings} />}
      </QueryResult>
    </Figure>
  );
}
