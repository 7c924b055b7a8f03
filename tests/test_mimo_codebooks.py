"""The precoders that are sent are codewords of TS 38.214, and UEs attach by their best beam."""

import itertools

import numpy as np
import pytest
from harness import simulate
from mimo_scenes import CELL, KNOWN, SITE, STORED, panels, samples
from numpy.testing import assert_allclose, assert_array_equal
from numpy_model import to_db
from scenes import listed, sector, ues_at

# Round robin sends one UE's report, and zero-forcing leaves orthogonal layers as they are.
REPORTED = CELL | KNOWN | {"scheduler.type": "round_robin", "ue.per_sector": 6, "propagation.los": "never"}
# Tables 5.2.2.2.1-3 and -4: (k1, k2) by (N1, N2).
RANK_2_OFFSETS = {
    (2, 1): [(0, 0), (1, 0)],
    (4, 1): [(0, 0), (1, 0), (2, 0), (3, 0)],
    (2, 2): [(0, 0), (1, 0), (0, 1), (1, 1)],
    (3, 2): [(0, 0), (1, 0), (0, 1), (2, 0)],
    (4, 2): [(0, 0), (1, 0), (0, 1), (2, 0)],
}
RANK_3_OFFSETS = {
    (2, 1): [(1, 0)],
    (4, 1): [(1, 0), (2, 0), (3, 0)],
    (2, 2): [(1, 0), (0, 1), (1, 1)],
    (3, 2): [(1, 0), (0, 1), (1, 1), (2, 0)],
}


def dft_beam(columns, rows, across, up, oversampling=4):
    def steps(count, index):
        return np.exp(2j * np.pi * index * np.arange(count) / (oversampling * count))

    return np.kron(steps(columns, across), steps(rows, up))


def beam_indices(columns, rows, oversampling=4):
    return itertools.product(*(range(oversampling * count if count > 1 else 1) for count in (columns, rows)))


def type1_beam_pairs(columns, rows, rank):
    if rank > 2 and columns * rows >= 8:
        for across, up, eighths in itertools.product(range(2 * columns), range(4 * rows), range(4)):
            half, turn = dft_beam(columns // 2, rows, across, up), np.exp(1j * np.pi * eighths / 4)
            yield np.r_[half, turn * half], np.r_[half, -turn * half]
        return
    offsets = [(0, 0)] if rank == 1 else (RANK_2_OFFSETS if rank == 2 else RANK_3_OFFSETS)[columns, rows]
    for (across, up), (k1, k2) in itertools.product(beam_indices(columns, rows), offsets):
        yield dft_beam(columns, rows, across, up), dft_beam(columns, rows, across + 4 * k1, up + 4 * k2)


def type1_codebook(columns, rows, rank):
    """[wideband choice, co-phase, port, layer], with columns of unit norm."""
    signs = {1: [1], 2: [1, -1], 3: [1, 1, -1], 4: [1, 1, -1, -1]}[rank]
    upper = np.array([np.transpose([a, b, a, b][:rank]) for a, b in type1_beam_pairs(columns, rows, rank)])
    words = [np.concatenate([upper, 1j**n * upper * signs], axis=1) for n in range(4 if rank == 1 else 2)]
    return np.stack(words, axis=1) / np.sqrt(2 * columns * rows)


def reports(result):
    """For each slot and UE, its precoders [rb, port, layer] with columns of norm 1, or 0 where not sent."""
    _, precoder, layer_ue, _ = samples(result)
    for weights, ues in zip(precoder[:, 0], layer_ue[:, 0], strict=True):
        for ue in np.unique(ues[:, 0]):
            own = weights[ues[:, 0] == ue][..., (ues[ues[:, 0] == ue] >= 0).any(axis=0)].astype(complex)
            yield own / np.maximum(np.linalg.norm(own, axis=1, keepdims=True), 1e-30)


def mismatch(book, sent):
    """On the worst RB and layer, for the best wideband choice and each RB's best co-phase."""
    miss = sent.any(axis=1) - np.einsum("wcpl,rpl->wcrl", book.conj(), sent).real
    return miss.max(axis=3).min(axis=1).max(axis=1).min()


@pytest.mark.parametrize(("columns", "rows"), RANK_2_OFFSETS)
def test_type1_precoders_are_codewords_with_one_wideband_choice(columns, rows):
    config = (
        REPORTED | panels(rows, columns, 2, 2, 2) | {"mimo.precoding": "type1", "mimo.max_layers_per_ue": 4}
    )
    config |= {"carrier.resource_blocks": 12, "ue.speed_kmh": 200}
    books, ranks = {rank: type1_codebook(columns, rows, rank) for rank in range(1, 5)}, set()
    for power_dbm in (0, 15, 30, 60):
        for sent in reports(simulate(config | {"sector.power_dbm": power_dbm})):
            # Pairing may leave out a report's last layers.
            layers = sent.shape[-1]
            fitting = [rank for rank in range(layers, 5) if mismatch(books[rank][..., :layers], sent) < 1e-5]
            assert fitting
            ranks.add(fitting[0])
    assert ranks == {1, 2, 3, 4}


def type2_coefficients(sent, columns, rows):
    """[rb, polarisation, beam] over the largest, in the rotation whose phases lie nearest to 8PSK."""
    options = []
    for q1, q2 in itertools.product(range(4), range(4 if rows > 1 else 1)):
        basis = [dft_beam(columns, rows, 4 * n1 + q1, 4 * n2 + q2) for n1, n2 in np.ndindex(columns, rows)]
        weights = sent.reshape(len(sent), 2, -1) @ np.conj(basis).T
        options.append(weights / abs(weights).max(axis=(1, 2), keepdims=True))
    return min(options, key=lambda each: abs(each * np.sin(4 * np.angle(each))).sum())


@pytest.mark.parametrize(("columns", "rows", "beams", "fine"), [(4, 2, 4, 6), (8, 1, 4, 6), (2, 1, 2, 4)])
def test_type2_precoders_are_quantised_as_in_the_standard(columns, rows, beams, fine):
    """Clause 5.2.2.2.3, with 8PSK and subband amplitudes; `fine` is K(2) of Table 5.2.2.2.3-4."""
    config = (
        REPORTED | panels(rows, columns, 2, 1, 2) | {"mimo.precoding": "type2", "mimo.max_layers_per_ue": 1}
    )
    config |= {"carrier.resource_blocks": 24, "ue.per_sector": 2, "ue.speed_kmh": 200, "slots": 12}
    most_fine = most_beams = 0
    for sent in reports(simulate(config)):
        weights = type2_coefficients(sent[..., 0], columns, rows)
        used = (abs(weights) > 0.02).any(axis=0)
        weights = weights[:, used]
        # The strongest coefficient is 1 on every subband, and no other is larger.
        assert (abs(weights - 1) < 0.02).all(axis=0).any()
        halvings, eighths = -2 * np.log2(abs(weights)), np.angle(weights) * 4 / np.pi
        assert_allclose(halvings, halvings.round(), atol=0.15)
        assert_allclose(eighths, eighths.round(), atol=0.1)
        wideband, spread = halvings.round().min(axis=0), np.ptp(halvings.round(), axis=0)
        is_fine = (spread > 0) | (eighths.round() % 2 > 0).any(axis=0)
        assert spread.max() <= 1
        assert (wideband <= 6 + is_fine).all()
        most_fine, most_beams = max(most_fine, 1 + is_fine.sum()), max(most_beams, used.any(axis=0).sum())
    assert (most_beams, most_fine) == (beams, fine)


def test_finer_reports_catch_more_of_the_channel():
    def share(precoding):
        config = REPORTED | panels(2, 4, 2) | {"mimo.precoding": precoding, "ue.per_sector": 1, "drops": 12}
        result = simulate(config | {"slots": 1})
        channel, precoder = (
            result["samples/channel"][:, 0, 0, 0, :, 0],
            result["samples/precoder"][:, 0, 0, ..., 0],
        )
        channel, precoder = (
            each / np.linalg.norm(each, axis=-1, keepdims=True) for each in (channel, precoder)
        )
        return (abs((channel * precoder).sum(axis=-1)) ** 2).mean()

    port_0, beams, type1, type2, sounded = map(share, ["none", "beams", "type1", "type2", "reciprocity"])
    assert port_0 == pytest.approx(1 / 16, rel=0.4)
    assert 3 * port_0 < beams < type1 < type2 - 0.1
    assert sounded == pytest.approx(1, abs=1e-4)


def test_ues_attach_to_the_sector_with_the_strongest_beam():
    config = SITE | STORED | panels(2, 4, 1) | {"mimo.precoding": "beams", "propagation.los": "never"}
    config |= {"slots": 300, "ue.speed_kmh": 500, "ue.indoor_fraction": 0, "ue.per_sector": 10}
    config |= {
        "carrier.resource_blocks": 2,
        "mimo.rbs_per_subband": 1,
        "scheduler.feedback_period_slots": 100,
    }
    result = simulate(config)
    grid = np.transpose([dft_beam(4, 2, *index, 2) for index in beam_indices(4, 2, 2)]) / np.sqrt(8)
    gain_db = to_db((abs(result["samples/channel"][0, ..., 0, :] @ grid) ** 2).mean(axis=(0, 3)))
    chosen_db = gain_db[np.arange(30), result["ue/serving_sector"][0], result["ue/beam"][0]]
    # A mean over 300 slots is itself uncertain by some tenths of a dB.
    assert (gain_db.max(axis=(1, 2)) - chosen_db).max() < 1
    stored_db = result["ue/beam_gain_db"][0] - result["ue/coupling_loss_db"][0]
    assert np.sqrt(((chosen_db - stored_db) ** 2).mean()) < 0.5
    by_port_0 = simulate(config | {"mimo.precoding": "none", "slots": 1})
    assert (by_port_0["ue/serving_sector"] != result["ue/serving_sector"]).any()


@pytest.mark.parametrize(("azimuth_deg", "tilt_deg"), [(0, 0), (110, 15), (250, -10)])
def test_the_beam_that_is_sent_points_at_a_ue_in_line_of_sight(azimuth_deg, tilt_deg):
    """Each UE stands on the axis of one beam of an 8 x 4 panel with a spacing of half a wavelength."""
    across, up = np.array([0, 2, -3, 5]), np.array([-2, -3, -2, -2])
    azimuth, tilt = np.radians([azimuth_deg, tilt_deg])
    level, left = (
        np.array([np.sin(azimuth), np.cos(azimuth), 0]),
        np.array([-np.cos(azimuth), np.sin(azimuth), 0]),
    )
    zenith = np.array([0, 0, 1])
    ahead, above = np.cos(tilt) * level - np.sin(tilt) * zenith, np.sin(tilt) * level + np.cos(tilt) * zenith
    to = np.c_[np.sqrt(1 - (across / 8) ** 2 - (up / 4) ** 2), across / 8, up / 4] @ [ahead, left, above]
    x_m, y_m, _ = (to * (-23.5 / to[:, 2:])).T
    config = (
        CELL | KNOWN | panels(4, 8, 2, 1, 2) | listed(sector(0, 0, azimuth_deg, mechanical_tilt_deg=tilt_deg))
    )
    config |= ues_at(x_m, y_m) | {"ue.area_m": None, "propagation.los": "always", "mimo.precoding": "beams"}
    config |= {"drops": 5, "slots": 1, "scheduler.type": "round_robin", "carrier.resource_blocks": 4}
    result = simulate(config)
    # A ray's phase grows towards the UE, so the weights' falls.
    beams = np.array([dft_beam(8, 4, -a, -u, 2) for a, u in zip(across, up, strict=True)])
    ue = result["samples/layer_ue"][:, 0, 0, :, 0]
    sent = result["samples/precoder"][:, 0, 0, :, :, 0].reshape(5, 4, 2, 32)
    match = abs(np.einsum("drsp,drp->drs", sent, beams[ue].conj())) ** 2 / 32 / (abs(sent) ** 2).sum(axis=-1)
    assert_array_equal(np.sort(ue), np.tile(range(4), (5, 1)))
    # In a few drops a cluster is stronger than the direct ray.
    assert (match > 0.999).mean() >= 0.8
