// Trains the runs that it is sent in TensorFlow.js, on its wasm backend, and times itself.
/** @type {any} Its types are installed only for this benchmark. */
const scope = self;
scope.importScripts("tf.min.js", "tf-backend-wasm.min.js");
const { tf } = scope;

/** @typedef {{ optimiser: string, start: unknown[], rates: number[], every: number }} Run */
/** @typedef {{ runs: Run[], splits: unknown[][], order: number[][] }} Job */

const ADAM = [0.9, 0.999, 1e-8];

/**
 * @param {Run} run
 * @param {unknown[][]} splits inputs and targets, for training and development
 * @param {unknown[][]} batches
 */
function train({ optimiser, start, rates, every }, splits, batches) {
  const weights = start.map((each) => tf.variable(tf.tensor(each)));
  const stepper = optimiser === "adam" ? tf.train.adam(1, ...ADAM) : tf.train.sgd(1);
  /** @type {(a: unknown, layer: number, activation: string) => unknown} */
  const dense = (a, layer, activation) =>
    tf.fused.matMul({ a, b: weights[2 * layer], bias: weights[2 * layer + 1], activation });
  /** @type {(rows?: unknown[]) => { dataSync(): number[] }} */
  const loss = ([x, y] = []) =>
    tf.mean(tf.squaredDifference(dense(dense(dense(x, 0, "relu"), 1, "relu"), 2, "linear"), y));
  const check = () => splits.map((rows) => tf.tidy(() => loss(rows).dataSync()[0]));
  const checks = [check()];
  for (const [t, rate] of rates.entries()) {
    if (optimiser === "adam") stepper.learningRate = rate;
    else stepper.setLearningRate(rate);
    stepper.minimize(() => loss(batches[t]));
    if ((t + 1) % every === 0) checks.push(check());
  }
  tf.dispose(weights);
  stepper.dispose();
  return checks.map(([, dev]) => dev);
}

self.onunhandledrejection = ({ reason }) => reportError(reason);
/** @param {MessageEvent<Job>} message */
self.onmessage = async ({ data: { runs, splits, order } }) => {
  await tf.setBackend("wasm");
  tf.enableProdMode();
  const tensors = splits.map((split) => split.map((each) => tf.tensor(each)));
  const batches = order.map((rows) => (tensors[0] ?? []).map((each) => tf.gather(each, rows)));
  const started = performance.now();
  const losses = runs.map((run) => train(run, tensors, batches));
  const time = performance.now() - started;
  tf.dispose([tensors, batches]);
  postMessage({ time, losses, simd: await tf.env().getAsync("WASM_HAS_SIMD_SUPPORT") });
};
