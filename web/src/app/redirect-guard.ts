// After a redirect to another directory, each chapter would import a second copy of this script.
const getDirectory = (url: string): string => url.replace(/[^/?]*(\?.*)?$/, "");

if (![...document.scripts].some(({ src }) => getDirectory(src) === getDirectory(import.meta.url))) {
  throw new Error("the host redirects its scripts to another folder or site");
}
