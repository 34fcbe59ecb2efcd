// The frame around every figure: its title, its menu and Present. Its queries run while in view.
import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { DataTableDialog } from "../charts/DataTableDialog.tsx";
import { type ChartRef, FigureContext } from "../charts/figure-context.ts";
import { downloadImage } from "../charts/image.ts";
import { createTable } from "../charts/marks.ts";
import { Query } from "../runtime/query.ts";
import { isIdMissing } from "../store/settings.ts";
import { Button } from "../ui/Button.tsx";
import type { RequestState } from "../ui/RequestStatus.tsx";
import { useDismiss } from "../ui/useDismiss.ts";
import { useId } from "../ui/useId.ts";
import { presentedPanel, togglePresenting } from "./present.ts";
import { StudentIdPrompt } from "./StudentId.tsx";
import { scrollToResult } from "./scroll-to-result.ts";

const CHANGE_CONTROLS = "select, [type=range], [type=checkbox], [type=file]";

interface FigureProps {
  title: string;
  /** The figure's mutations and queries. */
  requests?: RequestState[];
  /** It shows the course's data, which on a per-student site need an ID. */
  needsId?: boolean;
  /** On a narrow screen its main chart is sticky, for controls that are in the lesson's text. */
  pinned?: boolean;
  /** The charts animate whenever this changes. */
  animationKey?: unknown;
  /** The text of a live region, which must be mounted before screen readers announce a change. */
  announcements?: string[];
  children: ComponentChildren;
}

/** Counts `panel` as an observer of the queries in `requests` while it is in the viewport. */
function observeVisibility(panel: Element, requests: RequestState[]): () => void {
  const queries = requests.filter((request) => request instanceof Query);
  let wasVisible = false;
  const setVisible = (isVisible: boolean): void => {
    if (isVisible === wasVisible) return;
    wasVisible = isVisible;
    for (const { observerCount: count } of queries)
      count.value = count.peek() + (isVisible ? 1 : -1);
  };
  const visibility = new Map<Element, boolean>();
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) visibility.set(target, isIntersecting);
    setVisible([...visibility.values()].includes(true));
  });
  // A pinned figure has no box of its own, and a presented one has left its row.
  for (const element of [panel, panel.closest(".row") ?? panel]) observer.observe(element);
  return () => {
    observer.disconnect();
    setVisible(false);
  };
}

/** Exports each of a figure's `charts` as a table or an image. */
function FigureMenu(props: { title: string; charts: Signal<ChartRef[]> }): JSX.Element | null {
  const isOpen = useSignal(false);
  const tableChart = useSignal<ChartRef["current"] | null>(null);
  const menu = useRef<HTMLDivElement>(null);
  useDismiss(isOpen, menu);
  if (props.charts.value.length === 0) return null;
  const exportChart = (format: string, { current: chart }: ChartRef): void => {
    isOpen.value = false;
    menu.current?.querySelector("button")?.focus({ preventScroll: true });
    if (format === "Table") tableChart.value = chart;
    else void downloadImage(chart, chart.caption ?? "");
  };
  return (
    <div class="figure-menu" ref={menu}>
      <Button
        variant="quiet"
        icon="more"
        ariaLabel={`Tables and images: ${props.title}`}
        expanded={isOpen.value}
        onClick={() => (isOpen.value = !isOpen.value)}
      />
      {isOpen.value && (
        <ul>
          {props.charts.value.map((chart) => (
            <li>
              <span>{chart.current.title}</span>
              {["Table", "Image"].map((format) => (
                <Button
                  variant="quiet"
                  ariaLabel={`${format}: ${chart.current.title}`}
                  onClick={() => exportChart(format, chart)}
                >
                  {format}
                </Button>
              ))}
            </li>
          ))}
        </ul>
      )}
      {tableChart.value && (
        <DataTableDialog
          title={tableChart.value.title}
          caption={tableChart.value.caption ?? ""}
          table={tableChart.value.getTable?.() ?? createTable(tableChart.value)}
          onClose={() => (tableChart.value = null)}
        />
      )}
    </div>
  );
}

export function Figure(props: FigureProps): JSX.Element {
  const { title, requests = [], needsId, pinned, animationKey, announcements, children } = props;
  const panel = useRef<HTMLElement>(null);
  const charts = useSignal<ChartRef[]>([]);
  const context = useMemo(() => ({ charts, animationKey }), [charts, animationKey]);
  const id = useId();
  useEffect(() => observeVisibility(panel.current as Element, requests), []);
  const onAction = ({ type, target }: Event): void => {
    const control = (target as Element).closest(type === "click" ? "button" : CHANGE_CONTROLS);
    if (control?.closest("dialog, .status-line, .nested-result")) return;
    if (control?.closest(".controls, .actions")) scrollToResult(panel.current, requests);
  };
  const isPresented = presentedPanel.value !== null && presentedPanel.value === panel.current;
  const presentLabel = isPresented ? "Stop presenting" : "Present";
  return (
    // biome-ignore lint/a11y: it only handles its children's events
    <section
      ref={panel}
      class={`panel${pinned ? " pinned" : ""}${isPresented ? " presented" : ""}`}
      aria-labelledby={id}
      onClick={onAction}
      onChange={onAction}
    >
      <div class="panel-head">
        <h3 id={id}>{title}</h3>
        <Button
          variant="quiet"
          icon={isPresented ? "close" : "present"}
          ariaLabel={`${presentLabel}: ${title}`}
          onClick={() => togglePresenting(panel.current)}
        >
          {presentLabel}
        </Button>
        <FigureMenu title={title} charts={charts} />
      </div>
      <FigureContext.Provider value={context}>
        {needsId && isIdMissing.value ? <StudentIdPrompt /> : children}
      </FigureContext.Provider>
      <p class="visually-hidden" role="status">
        {announcements?.join(" ")}
      </p>
    </section>
  );
}

interface FigureLayoutProps {
  /** The main chart and its findings. */
  children: ComponentChildren;
  /** Smaller, supporting charts. */
  aside?: ComponentChildren;
  horizontal?: boolean;
}

export const FigureLayout = ({ children, aside, horizontal }: FigureLayoutProps): JSX.Element => (
  <div class={horizontal ? "figure-layout horizontal" : "figure-layout"}>
    <div class="figure-main">{children}</div>
    {aside && <div class="aside">{aside}</div>}
  </div>
);

export const Disclosure = (props: Pick<FigureProps, "title" | "children">): JSX.Element => (
  <details class="more">
    <summary>{props.title}</summary>
    {props.children}
  </details>
);
