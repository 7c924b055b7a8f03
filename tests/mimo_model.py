"""Receivers, reports and greedy pairing in NumPy, in double precision and through LAPACK.

Axes end in [receiving port, sending port] for a channel, and in [port, layer] for a precoder.
"""

from dataclasses import dataclass

import numpy as np


def adjoint(matrix):
    return matrix.conj().swapaxes(-1, -2)


def outer(columns):
    return columns @ adjoint(columns)


def filtered_sinr(columns, others, receiver="irc"):
    """Each column's SINR, against the rest of them and the covariance `others`."""
    weights = np.linalg.solve(outer(columns) + others, columns) if receiver == "irc" else columns
    heard = abs(adjoint(weights) @ columns) ** 2
    wanted = np.einsum("...kk->...k", heard)
    leaked = (heard * (1 - np.eye(heard.shape[-1]))).sum(axis=-1)
    rest = np.einsum("...pk,...pk->...k", weights.conj(), others @ weights).real
    return wanted / np.maximum(leaked + rest, 1e-300)


def downlink_sinr(channel, precoder, layer_ue, receiver="irc"):
    """One slot: [ue, sector, rb, ...] and [sector, rb, ...] give [sector, rb, layer]. The noise is 1."""
    heard = channel.astype(complex) @ precoder
    covariance = outer(heard)
    sector, rb, layer = np.nonzero(layer_ue >= 0)
    ue = layer_ue[sector, rb, layer]
    elsewhere = np.arange(len(precoder)) != sector[:, None]
    others = np.einsum("ns,nspq->npq", elsewhere, covariance[ue, :, rb]) + np.eye(heard.shape[-2])
    sinr = np.zeros(layer_ue.shape)
    sinr[sector, rb, layer] = filtered_sinr(heard[ue, sector, rb], others, receiver)[
        np.arange(ue.size), layer
    ]
    return sinr


def uplink_columns(channel, ue_precoder, layer_ue):
    """What each sector hears of each sector's layers: [hearing sector, sector, rb, port, layer]."""
    rb = np.arange(layer_ue.shape[1])[:, None]
    return np.einsum("srlhup,srul->hsrpl", channel[layer_ue, :, rb].astype(complex), ue_precoder)


def uplink_sinr(channel, ue_precoder, layer_ue, noise_mw, receiver="irc"):
    heard = uplink_columns(channel, ue_precoder, layer_ue) / np.sqrt(noise_mw)
    own = np.arange(len(heard))
    others = np.einsum("hs,hsrpq->hrpq", own != own[:, None], outer(heard)) + np.eye(heard.shape[-2])
    return filtered_sinr(heard[own, own], others, receiver)


@dataclass
class Shannon:
    efficiency: float = 0.6
    min_sinr: float = 0.1
    max_sinr: float = 1000

    def capped(self, sinr):
        return np.log2(1 + np.minimum(sinr, self.max_sinr))

    def usable(self, sinr):
        return np.where(sinr < self.min_sinr, 0, self.capped(np.maximum(sinr, 0)))


def report(channel, others, max_rank, link, receiver="irc"):
    """One UE's sqrt(quality) x direction as [subband, port, layer], from its channel at full power."""
    directions = adjoint(np.linalg.svd(channel, full_matrices=False)[2])
    ranks = range(1, max_rank + 1)
    sinr = [
        filtered_sinr(channel @ directions[..., :rank] / np.sqrt(rank), others, receiver) for rank in ranks
    ]
    rank = ranks[np.argmax([link.capped(each).sum() for each in sinr])]
    return directions[..., :rank] * np.sqrt(rank * sinr[rank - 1])[:, None]


def loaded_inverse(stack):
    layers = stack.shape[-1]
    return np.linalg.inv(adjoint(stack) @ stack + layers * np.eye(layers))


def zero_force(stack):
    """Regularised, with a power of 1 in equal parts."""
    weights = stack @ loaded_inverse(stack)
    return weights / np.linalg.norm(weights, axis=0) / np.sqrt(stack.shape[1])


def planned_sinr(stack, precoder):
    heard = abs(adjoint(stack) @ precoder) ** 2
    return heard.diagonal() / (1 + heard.sum(axis=1) - heard.diagonal())


def pairing_sinr(stack, loading):
    """What nulls regularised by `loading` leave each layer, with the power in equal parts."""
    layers = stack.shape[-1]
    inverse = np.linalg.inv(adjoint(stack) @ stack + loading * np.eye(layers))
    return (1 / np.einsum("...kk->...k", inverse).real - loading) / layers


def exact_loading(layers, max_layers):
    return layers


def documented_loading(layers, max_layers):
    """docs/mimo.md: that for the next power of two of layers, or for the limit."""
    return min(max(2 ** np.ceil(np.log2(layers)), 2), max_layers)


def pair(reports, weights, max_layers, max_ues, link, loading=documented_loading):
    """Greedy pairing on one subband. `reports` holds each UE's [port, layer].

    Returns the layers' UEs, their stack, and the least share by which any choice beat the next best.
    """
    ues, columns, best, margin = [], [], 0, 1
    while len(ues) < max_layers:
        free = [
            ue
            for ue, layers in enumerate(reports)
            if ues.count(ue) < layers.shape[1] and len({*ues, ue}) <= max_ues
        ]
        if not free:
            break
        trials = np.array([[*columns, reports[ue][:, ues.count(ue)]] for ue in free]).swapaxes(1, 2)
        sinr = pairing_sinr(trials, loading(len(ues) + 1, max_layers))
        worth = (link.usable(sinr) * weights[[[*ues, ue] for ue in free]]).sum(axis=1)
        second, first = np.sort([best, *worth])[-2:]
        margin = min(margin, 1 - second / first if first else 0)
        if ues and worth.max() <= best:
            break
        best, columns = worth.max(), list(trials[worth.argmax()].T)
        ues.append(free[worth.argmax()])
    return ues, np.array(columns).T, margin


def schedule(
    channel,
    serving,
    mean_inr,
    link,
    *,
    max_rank,
    max_layers,
    max_ues,
    delay,
    period,
    averaging_slots,
    loading,
):
    """Proportional fair in the downlink, with an RB a subband.

    `channel` is by slot, at an RB's full power, and `mean_inr` by UE. Returns each UE's rate in bit/s/Hz,
    the layers' UEs as they are stored, and the margins of the pairing.
    """
    slots, ue_count, sectors, rbs, ue_ports, ports = channel.shape
    others = (1 + mean_inr)[:, None, None, None] * np.eye(ue_ports)
    average, rate, reports = np.full(ue_count, 1e-6), np.zeros(ue_count), {}
    layer_ue = np.full((slots, sectors, rbs, max_layers), -1)
    margins = np.ones((slots, sectors, rbs))
    elsewhere = serving[:, None] != np.arange(sectors)

    def measure(slot, others):
        return [report(channel[slot, ue, serving[ue]], others[ue], max_rank, link) for ue in range(ue_count)]

    latest = measure(0, others)
    for slot in range(slots):
        latest = reports.get(max(slot - delay, 0), latest)
        precoder, planned = np.zeros((sectors, rbs, ports, max_layers), complex), np.zeros(ue_count)
        for sector, rb in np.ndindex(sectors, rbs):
            own = np.flatnonzero(serving == sector)
            if not own.size:
                continue
            offers = [latest[ue][rb] for ue in own]
            chosen, stack, margins[slot, sector, rb] = pair(
                offers, 1 / average[own], max_layers, max_ues, link, loading
            )
            layer_ue[slot, sector, rb, : len(chosen)] = own[chosen]
            precoder[sector, rb, :, : len(chosen)] = weights = zero_force(stack)
            np.add.at(planned, own[chosen], link.usable(planned_sinr(stack, weights)))
        average += (planned - average) / averaging_slots
        used = layer_ue[slot] >= 0
        np.add.at(
            rate,
            layer_ue[slot][used],
            link.usable(downlink_sinr(channel[slot], precoder, layer_ue[slot])[used]),
        )
        if slot % period == 0:
            others = np.einsum("us,usrpq->urpq", elsewhere, outer(channel[slot] @ precoder)) + np.eye(
                ue_ports
            )
            reports[slot] = measure(slot, others)
    return link.efficiency * rate / (slots * rbs), layer_ue, margins
