// CodeMirror, set up for short Python functions.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--purple)" },
  { tag: [tags.string, tags.comment], color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--accent)" },
]);

const theme = EditorView.theme({
  ".cm-content": { caretColor: "var(--ink)", minHeight: "10em" },
  ".cm-gutters": { background: "var(--wash)", color: "var(--muted)", borderColor: "var(--rule)" },
  ".cm-activeLineGutter": { background: "var(--grid)", color: "var(--ink)" },
});

/** Reads and writes an editor's code. */
export interface CodeStore {
  read: () => string;
  write: (code: string) => void;
}

const createView = (parent: Element, store: CodeStore): EditorView =>
  new EditorView({
    parent,
    doc: store.read(),
    extensions: [
      lineNumbers(),
      highlightActiveLineGutter(),
      history(),
      python(),
      indentUnit.of("    "),
      syntaxHighlighting(colours),
      theme,
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Python code" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && state.doc.toString() !== store.read()) store.write(state.doc.toString());
      }),
    ],
  });

/** It keeps the `store` that it was mounted with. The cursor moves to `line` when that changes. */
export function Editor({ store, line }: { store: CodeStore; line?: number }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  useEffect(() => {
    const editor = createView(host.current as Element, store);
    view.current = editor;
    const disposeEffect = effect(() => {
      // Opening a history replaces the code.
      const [code, doc] = [store.read(), editor.state.doc];
      if (doc.toString() !== code)
        editor.dispatch({ changes: { from: 0, to: doc.length, insert: code } });
    });
    return () => {
      disposeEffect();
      editor.destroy();
    };
  }, []);
  useEffect(() => {
    const doc = view.current?.state.doc;
    if (line && doc && line <= doc.lines)
      view.current?.dispatch({ selection: { anchor: doc.line(line).to } });
  }, [line]);
  return <div class="editor" translate={false} ref={host} />;
}
