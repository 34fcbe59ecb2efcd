"""A run's model, data and batches in PyTorch, trained by the code from `pytorch_snippet`."""

from importlib import import_module
from typing import Any

import numpy as np

import schedlab
from schedlab import Run
from schedlab.optim.vectors import split_parameters

torch = import_module("torch")  # not a dependency, so it is hidden from the type checker
torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)


def _build_module(run: Run) -> Any:
    """Return the model of `run` as a torch.nn.Sequential with the same initial weights."""
    parameters = split_parameters(np.array(run.checks[0].weights), run.model.layout)
    module = torch.nn.Sequential()
    for name, values in parameters.items():
        if name.endswith("weight"):
            matrix, bias = values.reshape(len(values), -1), parameters.get(f"{name[:-6]}bias")
            layer = torch.nn.Linear(*matrix.shape, bias=bias is not None)
            layer.weight.data = torch.tensor(matrix.T.copy())
            if bias is not None:
                layer.bias.data = torch.tensor(bias)
            module.extend([layer, torch.nn.ReLU()])
    return module[:-1]


class Twin:
    """`run` repeated in PyTorch. `losses` has both losses at each of its checks."""

    def __init__(self, run: Run) -> None:
        self.run = run
        snippet = schedlab.pytorch_snippet(**run.settings.get_active_settings())
        self.code = compile(snippet, "snippet", "exec")
        self.module = _build_module(run)
        self.train, self.dev = (
            (
                torch.tensor(split.loss.data_rows if run.model.is_quadratic else split.x),
                torch.tensor(split.y)[:, None],
            )
            for split in (run.dataset.train, run.dataset.dev)
        )
        updates = range(run.settings.allowance)
        self.batches = [torch.tensor(run.sampler.get_indices(t)) for t in updates]
        self.losses: list[list[float]] = []

    def _compute_loss(self, inputs: Any, targets: Any) -> Any:
        return torch.nn.functional.mse_loss(self.module(inputs), targets)

    def _record_check(self) -> None:
        with torch.no_grad():
            self.losses.append(
                [self._compute_loss(*each).item() for each in (self.train, self.dev)]
            )

    def finish(self) -> Twin:
        """Execute the exported training loop, and return the twin."""
        (inputs, targets), updates = self.train, enumerate(self.batches)

        def compute_loss() -> Any:
            t, indices = next(updates)
            if t % self.run.check_interval == 0:
                self._record_check()
            return self._compute_loss(inputs[indices], targets[indices])

        exec(self.code, {"model": self.module, "compute_loss": compute_loss})
        self._record_check()
        return self

    def compute_loss_errors(self) -> Any:
        """Return the absolute difference from the run's losses, at each check."""
        expected = [(check.train_loss, check.dev_loss) for check in self.run.checks]
        return np.abs(np.subtract(self.losses, expected)).max(axis=1)

    def compute_max_error(self) -> float:
        """Return the largest absolute difference in any final weight or checked loss."""
        weights = np.concatenate([p.detach().numpy().T.ravel() for p in self.module.parameters()])
        return float(np.max([*np.abs(weights - self.run.weights), *self.compute_loss_errors()]))
