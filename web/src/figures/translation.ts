// A browser that translates the page replaces its text nodes. Preact would keep updating the
// detached originals, and old numbers would stay beside new verdicts. So the originals are restored
// for each render, and a translation is put back only where its text has not changed.

const originalChildren = new Map<Node, Node[]>();

/** Undoes `records`, newest first, to find each element's children before an external change. */
function recordOriginals(records: MutationRecord[]): void {
  const found = new Map<Node, Node[]>();
  for (const { target, addedNodes, removedNodes, previousSibling } of records.reverse()) {
    // Charts and the editor manage their own nodes, and reuse the children of detached ones.
    if (!target.isConnected || (target as Element).closest("[translate=no]")) continue;
    if (originalChildren.has(target)) continue;
    const added = new Set(addedNodes);
    const nodes = (found.get(target) ?? [...target.childNodes]).filter((node) => !added.has(node));
    nodes.splice(previousSibling ? nodes.indexOf(previousSibling) + 1 : 0, 0, ...removedNodes);
    found.set(target, nodes);
  }
  for (const [parent, nodes] of found) originalChildren.set(parent, nodes);
}

const observer = new MutationObserver(recordOriginals);

/** Starts tracking the changes to `slot` that Preact did not make. */
export function observeTranslation(slot: Element): void {
  observer.observe(slot, { childList: true, subtree: true });
}

/** Unlike `replaceChildren`, moves as few nodes as it can, so that an input keeps its focus. */
function setChildren(parent: Node, nodes: Node[]): void {
  for (const child of [...parent.childNodes]) if (!nodes.includes(child)) child.remove();
  for (const [index, node] of nodes.entries()) {
    const current = parent.childNodes[index] ?? null;
    if (current !== node) parent.insertBefore(node, current);
  }
}

const getContent = (parent: Node): unknown[] =>
  [...parent.childNodes].flatMap((node) => [node, node.nodeValue]);

/** Calls `render` with the original text nodes in the document. */
export function renderUntranslated(render: () => void): void {
  recordOriginals(observer.takeRecords());
  const parents = [...originalChildren.keys()];
  const translations = parents.map((parent) => [...parent.childNodes]);
  for (const [parent, nodes] of originalChildren) setChildren(parent, nodes);
  const contents = parents.map(getContent);
  render();
  for (const [index, parent] of parents.entries()) {
    const [before = [], after] = [contents[index], getContent(parent)];
    const isSame = before.length === after.length && before.every((part, i) => part === after[i]);
    if (isSame && parent.isConnected) setChildren(parent, translations[index] ?? []);
    else originalChildren.delete(parent);
  }
  observer.takeRecords();
}
