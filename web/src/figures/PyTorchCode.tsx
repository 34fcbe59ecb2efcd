// Exported code. Neither the listing nor the clipboard gets code that disagrees with the settings.
import type { JSX } from "preact";
import { type NumberSetting, validateSettings } from "../lib/fields.ts";
import { showToast } from "../lib/notifications.ts";
import type { Query } from "../runtime/query.ts";
import { copyToClipboard } from "../store/saving.ts";
import { Button } from "../ui/Button.tsx";
import "./code-listing.css";

type CodeQuery = Query<"get_pytorch_code"> | Query<"get_recipe_code">;

function getValidationError(settings: NumberSetting[]): string | undefined {
  const invalid = settings.find(({ isValid }) => !isValid.value);
  return invalid && `${invalid.spec.requirement}, not “${invalid.text.value.slice(0, 40)}”.`;
}

/** Resolves to the code for the current `settings`, or to null after showing `failureMessage`. */
export async function getCurrentCode(
  query: CodeQuery,
  settings: NumberSetting[],
  failureMessage: string,
): Promise<string | null> {
  if (validateSettings(...settings) && query.isOutdated.peek()) {
    if (!query.isPending.peek()) query.refetch();
    let unsubscribe = (): void => {};
    await new Promise<void>((resolve) => {
      unsubscribe = query.isPending.subscribe((isPending) => isPending || resolve());
    });
    unsubscribe();
  }
  const queryError = query.isOutdated.peek() && (query.error.peek()?.text ?? "It is out of date.");
  const cause = getValidationError(settings) ?? queryError;
  if (cause) showToast(`${failureMessage} ${cause}`);
  return cause ? null : query.result.peek();
}

export function CopyCodeButton(props: {
  query: CodeQuery;
  settings: NumberSetting[];
}): JSX.Element {
  const copyCode = async (): Promise<void> => {
    const code = await getCurrentCode(props.query, props.settings, "The code was not copied.");
    if (code) await copyToClipboard(code, "Code");
  };
  return <Button onClick={copyCode}>Copy code</Button>;
}

export function CodeListing(props: { code: string; settings: NumberSetting[] }): JSX.Element {
  const error = getValidationError(props.settings);
  return (
    <div class="code-listing">
      {error && <p class="status-line bad">There is no code for these settings. {error}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre translate={false} tabIndex={0}>
        {props.code}
      </pre>
    </div>
  );
}
