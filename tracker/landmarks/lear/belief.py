"""Belief propagation on a binary Markov random field (Jaiswal et al., equation 3)."""

import math

import numpy as np

from tracker.kernel import subkernel

# An edge's potential unless both its nodes are valid. It is below 1, so that two nodes that
# agree support each other.
UNLESS_VALID = 0.8


@subkernel
def belief_propagation(
    beliefs: np.ndarray, edges: np.ndarray, agreement: np.ndarray, rounds: int
) -> None:
    """Turn `beliefs` (n,), each node's own log odds of being valid, into its marginal log odds.

    `agreement` (m,) is the potential of each of the `edges` (m, 2) when both its nodes are valid.
    This is the sum-product rule: exact on a tree, and a good approximation with loops.
    """
    messages = np.zeros((len(edges), 2))
    for _ in range(rounds):
        for edge in range(len(edges)):
            for end in range(2):
                sender, receiver = edges[edge, 1 - end], edges[edge, end]
                valid = 1 / (1 + math.exp(messages[edge, 1 - end] - beliefs[sender]))
                message = math.log(valid * agreement[edge] / UNLESS_VALID + 1 - valid)
                beliefs[receiver] += message - messages[edge, end]
                messages[edge, end] = message
