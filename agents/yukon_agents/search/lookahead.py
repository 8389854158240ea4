"""One-step lookahead: the value of a plan, averaged exactly over the next card that can turn up."""

from collections.abc import Sequence

import numpy as np

from yukon_agents.agent import Analysis, Estimate, Plan, ranked, softmax
from yukon_agents.search.budget import Budget
from yukon_agents.search.evaluators import SearchEvaluator
from yukon_agents.search.monte_carlo import TEMPERATURE, monte_carlo
from yukon_agents.search.root import Root
from yukon_env.arrays import FloatArray
from yukon_env.simulator.batches import NO_ACTION
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States

# These were fitted to rollouts of `ppo` on fresh shuffles. They give the win probability that a plan gains for each
# unit of its lookahead value and of its logit, the same for a logit alone, and the deviation of the true gain.
_GAIN_PER_VALUE, _GAIN_PER_LOGIT_BESIDE_VALUE, _GAIN_PER_LOGIT, _DEVIATION = 0.7, 0.0005, 0.0024, 0.014
_MAX_PLANS, _MAX_LOGIT_GAP = 6, 9.0  # how many plans are looked at, and how far below the favourite they may lie


def _follow_to_a_turn(root: Root, evaluator: SearchEvaluator, states: States) -> tuple[States, list[int]]:
    """Play the prior's favourite plans in each state, and return the states and plans that would turn a card."""
    simulator, actions = root.simulator, np.full(len(states), NO_ACTION)
    states, playing = states.copy(), np.flatnonzero(~simulator.decided(states))
    while len(playing):
        before = states[playing]
        masks = simulator.mask(before)
        chosen = masks.argmax(1)
        if (has_choice := masks.sum(1) > 1).any():
            prior = evaluator.prior(simulator, before[has_choice])
            chosen[has_choice] = np.where(masks[has_choice], prior, -1).argmax(1)
        after = simulator.step(before, chosen)
        turns = simulator.face_down(after) < root.face_down
        actions[playing[turns]], states[playing[~turns]] = chosen[turns], after[~turns]
        playing = playing[~turns & ~simulator.decided(after)]
    return states, actions.tolist()


def next_card_values(root: Root, evaluator: SearchEvaluator, plans: Sequence[Plan], follow: bool = False) -> FloatArray:
    """Return the evaluator's mean value of each plan, over every card that the plan can turn up.

    With `follow`, a plan that turns no card is continued by the prior's favourite plans until one does. All plans are
    then valued equally late in the game, so that more of the evaluator's error cancels.
    """
    state, single_moves = root.sample(1), Simulator("moves", rules=root.simulator.rules)
    before = single_moves.play_each(state, [plan[:-1] for plan in plans])[0]
    children, parents = single_moves.outcomes(before, [plan[-1] if plan else NO_ACTION for plan in plans])
    if follow and (quiet := single_moves.face_down(children) == root.face_down).any():
        later, index = root.simulator.outcomes(*_follow_to_a_turn(root, evaluator, children[quiet]))
        children = np.concatenate([children[~quiet], later])
        parents = np.concatenate([parents[~quiet], parents[quiet][index]])
    # Plans often lead to the same positions, each of which needs to be valued only once.
    _, distinct, copies = np.unique(root.simulator.keys(children), return_index=True, return_inverse=True)
    values = evaluator.value(root.simulator, children[distinct], root.rng)[copies]
    return np.bincount(parents, values) / np.bincount(parents)


def lookahead_then_rollouts(
    root: Root, evaluator: SearchEvaluator, budget: Budget, critic: SearchEvaluator
) -> Analysis:
    """Value the likely plans over the next card with a critic, and start `monte_carlo` from those values.

    They say far more than the prior does. With a budget of 0, they decide alone.
    """
    gains, estimates = _GAIN_PER_LOGIT * root.logits, [Estimate()] * len(root.plans)
    likely = min(_MAX_PLANS, int((root.logits > -_MAX_LOGIT_GAP).sum()))
    with budget.until_deadline():
        values = next_card_values(root, critic, root.plans[:likely], follow=True)
        gains[:likely] = _GAIN_PER_VALUE * (values - values[0]) + _GAIN_PER_LOGIT_BESIDE_VALUE * root.logits[:likely]
        estimates[:likely] = map(Estimate, values.tolist())
    if budget.simulations > 1 and budget.left():
        return monte_carlo(root, evaluator, budget, gains, _DEVIATION)
    return ranked(root.plans, softmax(gains / TEMPERATURE), estimates=estimates)
