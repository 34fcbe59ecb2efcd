// The Grade page's main interpreter, which has numpy and the grading code and holds the open class.
import bundleUrl from "../../../generated/grading.bin?url";
import type { Reply, Request, RequestName } from "../../lib/types.ts";
import { fetchFile, readArrayBuffer } from "../../runtime/download.ts";
import { Interpreter, type RequestObserver } from "../../runtime/interpreter.ts";
import { numpyPackage, stdlibPackage } from "../../runtime/packages.ts";

let mainWorker: { interpreter: Interpreter; ready: Promise<Interpreter> } | undefined;
let directoryCount = 0;

/** Fetches the grading code with `cache`, and resolves to `interpreter` once that is installed. */
export async function installGrading(
  interpreter: Interpreter,
  cache: RequestCache,
): Promise<Interpreter> {
  try {
    for (const dependency of [stdlibPackage, numpyPackage]) dependency.prefetch();
    const [bundle] = await Promise.all([
      fetchFile(bundleUrl, readArrayBuffer, { cache, signal: interpreter.stopSignal }),
      interpreter.ready,
    ]);
    for (const dependency of [numpyPackage, stdlibPackage])
      await interpreter.installPackage(dependency);
    await interpreter.callWorker((api) => api.installExtension(bundle));
    return interpreter;
  } catch (error) {
    interpreter.stop((error as Error).message);
    throw new Error(`Python could not start: ${(error as Error).message}.`);
  }
}

/** Resolves to the main interpreter, and restarts it if it has stopped. */
export async function getInterpreter(): Promise<Interpreter> {
  if (!mainWorker?.interpreter.isAlive) {
    const interpreter = new Interpreter();
    const ready = installGrading(interpreter, mainWorker ? "reload" : "default");
    mainWorker = { interpreter, ready };
  }
  return mainWorker.ready;
}

/** Sends `request` to the handler `name` in the main interpreter, and resolves to its reply. */
export async function sendRequest<Name extends RequestName>(
  name: Name,
  request: Request<Name>,
  observer?: RequestObserver,
): Promise<Reply<Name>> {
  return (await getInterpreter()).sendRequest(name, request, observer);
}

/** Runs `action` while `files` are in Python's file system, each under its own name. */
export async function withFiles<Result>(
  files: File[],
  action: (paths: string[]) => Promise<Result>,
): Promise<Result> {
  const python = await getInterpreter();
  const paths: string[] = [];
  try {
    for (const file of files)
      paths.push(await python.callWorker((api) => api.writeFile(`/in/${++directoryCount}`, file)));
    return await action(paths);
  } finally {
    if (python.isAlive)
      for (const path of paths) await python.callWorker((api) => api.removeFile(path));
  }
}
