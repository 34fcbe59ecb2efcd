"""PyTorch code for the settings on the page."""

from schedlab.formatting.pytorch_code import format_pytorch_code
from schedlab.handlers.inputs import SettingsInput


def get_pytorch_code(method: str, settings: SettingsInput) -> str:
    """Return PyTorch code for `method`; raise InputError for bad `settings`."""
    return format_pytorch_code(method, settings)
