"""The heavy part of configs/benchmark_mimo.cfg in PyTorch: fading, and each UE's covariance.

Rays and precoders are random numbers, and there is no report, scheduler or receiver.
"""

from collections.abc import Callable
from typing import Any

SECTORS, UES, TAPS, RAYS, SUBBANDS, LAYERS = 57, 570, 16, 20, 13, 12
UE_PORTS, POLARISATIONS, POSITIONS = 4, 2, 16
SLOTS = 4  # in one call


def cluster_model(torch: Any, dtype: Any) -> tuple[Callable[[], Any], int]:
    """PyTorch compiles no complex products, so each is written as one real product."""

    def draw(*shape: int) -> Any:
        return torch.randn(*shape, device="cuda") / 4

    def operand(*shape: int) -> Any:
        """A complex matrix, for rows that are their real parts and then their imaginary ones."""
        real, imaginary = draw(*shape), draw(*shape)
        return torch.cat([torch.cat([real, imaginary], -1), torch.cat([-imaginary, real], -1)], -2).to(dtype)

    links, columns = (SECTORS, UES), UE_PORTS * POLARISATIONS
    real, imaginary = (draw(*links, TAPS, 1, columns, RAYS).to(dtype) for _ in range(2))
    radians = draw(*links, TAPS, 1, 1, RAYS) * torch.arange(SLOTS, device="cuda").reshape(SLOTS, 1, 1)
    steering = operand(*links, TAPS, RAYS, POSITIONS)
    delays = operand(*links, SUBBANDS, TAPS)
    precoders = operand(SLOTS, SUBBANDS, SECTORS, POLARISATIONS * POSITIONS, LAYERS)
    amplitudes = draw(SECTORS, UES, 1, 1).to(dtype)

    def step() -> Any:
        cos, sin = radians.cos().to(dtype), radians.sin().to(dtype)
        rays = torch.cat([real * cos - imaginary * sin, real * sin + imaginary * cos], -1).flatten(3, 4)
        taps = (rays @ steering).unflatten(
            -1, (2, POSITIONS)
        )  # [sector, ue, tap, slot and column, part, position]
        channel = delays @ taps.permute(0, 1, 4, 2, 3, 5).reshape(*links, 2 * TAPS, -1)
        channel = channel.reshape(*links, 2, SUBBANDS, SLOTS, UE_PORTS, POLARISATIONS * POSITIONS)
        rows = channel.permute(4, 3, 0, 1, 5, 2, 6).reshape(SLOTS, SUBBANDS, SECTORS, UES * UE_PORTS, -1)
        heard = (rows @ precoders).reshape(SLOTS, SUBBANDS, *links, 2 * UE_PORTS, LAYERS) * amplitudes
        heard = heard.permute(0, 1, 3, 4, 2, 5).flatten(-2)
        return heard @ heard.mT

    return torch.compile(step), SLOTS
