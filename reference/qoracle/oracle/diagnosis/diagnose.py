"""The diagnosis of one trace: its structure, then its rule, then its endings."""

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.endings import examine_endings
from qoracle.oracle.diagnosis.explanation import MOST_DEPARTURES, explain
from qoracle.oracle.diagnosis.fitting.fit import CLEAR, Fit
from qoracle.oracle.diagnosis.fitting.search import DOMINANT, NEARLY_ALL
from qoracle.oracle.diagnosis.forms.successors import at, largest
from qoracle.oracle.diagnosis.leftovers import examine_leftovers
from qoracle.oracle.diagnosis.notes import Notes
from qoracle.oracle.diagnosis.readings import read_fit, rule_of
from qoracle.oracle.diagnosis.storage import (
    examine_chain,
    examine_idle_partner,
    examine_integers,
    examine_placement,
    holds_integers,
)
from qoracle.oracle.diagnosis.strays import Strays
from qoracle.oracle.diagnosis.structure.changes import Changes, partner_of
from qoracle.oracle.diagnosis.structure.episodes import Episodes
from qoracle.oracle.diagnosis.structure.layout import Layout, choose_layout
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.timing import PROMPT, WHOLE_EPISODE
from qoracle.oracle.diagnosis.structure.updates import judged_updates
from qoracle.oracle.diagnosis.unnamed import examine_skips, examine_unnamed
from qoracle.oracle.inference.evidence.trace import Trace

_NO_RULE = (
    "No rule in the catalogue, right or faulty, explains the updates. A bonus, an adaptive step "
    "size or a hidden table would do that. Check a run without them, or check the one-step update "
    "as a function, with `--as update`."
)
_ENOUGH_TO_EXPECT_A_FIT = 12
# More stray changes than this can upset the reading of the steps' own updates.
_FEW_STRAYS = 0.02


def first_ledger(trace: Trace, earlier: Ledger | None) -> Ledger:
    """The trace's changes, under the layout that accounts for most of them.

    A later stretch of a run may be too short to show its layout, so it keeps the earlier one's.
    """
    assert trace.table is not None
    partner, layout = partner_of(trace), Layout()
    if earlier is not None and trace.continues:
        named = (other for other in trace.others if other.name in earlier.changes.names)
        partner = partner or next(named, None)
        layout = Layout(timing=earlier.layout.timing)
    changes = Changes.of(trace.table) if partner is None else Changes.of(trace.table, partner)
    episodes = Episodes(trace.steps)
    # A log says itself which cell each row updates.
    if not trace.is_log:
        layout = choose_layout(episodes, changes, len(trace.actions), layout.timing)
    return Ledger(trace, episodes, changes, layout)


def diagnose(ledger: Ledger, claim: Claim, earlier: Fit | None, most_departures: int) -> Notes:
    """All that one trace shows. `earlier` is what explained the same code before."""
    notes = Notes()
    examine_placement(ledger, notes)
    examine_chain(ledger, notes)
    if claim.rule == "double-q" and examine_idle_partner(ledger, notes):
        return notes
    strays = Strays(ledger, notes)
    many_strays = strays.left.sum() > _FEW_STRAYS * ledger.moved.sum()
    if many_strays or notes.findings:
        most_departures = min(most_departures, 1)
    if ledger.trace.whole_numbers or (many_strays and ledger.layout.timing != PROMPT):
        most_departures = 0
    if holds_integers(ledger) and explain(ledger, strays, claim, earlier, 0)[1] is None:
        examine_integers(ledger, claim, notes)
        if notes.findings:
            return notes
    search, fit = explain(ledger, strays, claim, earlier, most_departures)
    if strays.left.any():
        notes.doubts.append(strays.doubt())
    fit = fit or _good_enough(search.partial(), many_strays)
    if fit is None:
        if not many_strays and len(search.readings[0].sample) >= _ENOUGH_TO_EXPECT_A_FIT:
            notes.doubts.append(_NO_RULE)
            if most_departures == MOST_DEPARTURES:
                examine_skips(ledger, notes)
                examine_unnamed(search.readings[0], claim, notes)
        return notes
    u = fit.updates
    everything = judged_updates(u.ledger, u.horizon, u.ledger.judged & ~strays.unjudged)
    noisy = many_strays or (fit.share < NEARLY_ALL and bool(fit.telling.any()))
    unexplained = examine_endings(fit, everything, notes, noisy=noisy)
    read_fit(fit, claim, notes)
    for leftover in (fit, *unexplained):
        if not notes.findings and not many_strays:
            examine_leftovers(leftover, fit, notes)
    _describe(fit, strays, claim, notes)
    return notes


def _good_enough(partial: Fit | None, many_strays: bool) -> Fit | None:
    """A fit with misses must explain most; to name a fault, nearly all that nothing overwrote."""
    if partial is None or partial.share < DOMINANT:
        return None
    if not partial.hypothesis.is_faulty:
        return partial
    is_shown = many_strays or partial.share >= NEARLY_ALL
    return partial if partial.names_one_value and is_shown else None


def _describe(fit: Fit, strays: Strays, claim: Claim, notes: Notes) -> None:
    u, ledger = fit.updates, fit.updates.ledger
    notes.fit, notes.rule = fit, rule_of(fit, strays, claim)
    if not notes.masks_inverted:
        notes.numbers = fit.step_sizes.first(), fit.given["gamma"]
    notes.schedule = None if ledger.trace.continues else fit.step_sizes.words()
    notes.judged += int(np.sum(~np.isnan(fit.miss)))
    notes.parameters = {name: value for name, value in fit.given.items() if name != "gamma"}
    if 1 < u.horizon < WHOLE_EPISODE:
        notes.parameters["n"] = u.horizon
    elif ledger.layout.timing != PROMPT and u.horizon == 1:
        notes.style.append(f"Updates are applied {ledger.layout.timing.words()}.")
    if "dqn" in fit.hypothesis.successor.rule:
        notes.style.append("It bootstraps from a target table.")
    if strays.trace_decay is not None and fit.given["gamma"]:
        notes.parameters["lambda"] = round(strays.trace_decay / fit.given["gamma"], 4)
    if ledger.precision.looks_rounded and fit.rests_on_printing():
        notes.conditions.append(
            "Values are rounded when they are stored, so smaller steps are lost. That is right if "
            "no more precision is needed."
        )
    shown = fit.fits & fit.telling
    if u.horizon == WHOLE_EPISODE:
        notes.exercised |= {"bootstrap", "termination", "mask", "negative", "off-policy", "legal"}
        return
    p = fit.prediction
    best = largest(u.next_row, u.next_legal)
    felt = shown & (abs(fit.alpha * p.next_value[:, 0]) > CLEAR * p.noise[:, 0])
    exercised = {
        "bootstrap": felt,
        "negative": felt & (best < 0),
        "off-policy": shown & (at(u.next_row, u.next_action) < best),
        "legal": shown & (u.next_row.max(axis=1) > best) if not u.next_legal.all() else False,
    }
    notes.exercised |= {name for name, seen in exercised.items() if np.any(seen)}
