import type { JSX } from "preact";

interface MarkupProps {
  /** Trusted HTML that Python rendered from an instructor's Markdown. Never a student's text. */
  html: string;
  id?: string;
  inline?: boolean;
}

export function Markup({ html, id, inline }: MarkupProps): JSX.Element {
  const Tag = inline ? "span" : "div";
  return <Tag id={id} class="markup" dangerouslySetInnerHTML={{ __html: html }} />;
}
