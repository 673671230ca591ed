"""Adam (Kingma and Ba, 2015)

m <- beta1*m + (1 - beta1)*g
v <- beta2*v + (1 - beta2)*g^2
x <- x - lr*(m/(1 - beta1^k))/(sqrt(v/(1 - beta2^k)) + eps),  at iteration k
"""

import numpy as np

from ..choices import Vector


def prepare(x: Vector) -> tuple[Vector, Vector, float, float]:
    m = np.zeros_like(x)
    v = np.zeros_like(x)
    m_share, v_share = 0.0, 0.0
    return m, v, m_share, v_share


def update(
    m: Vector,
    v: Vector,
    m_share: float,
    v_share: float,
    g: Vector,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
) -> tuple[Vector, Vector, Vector, float, float]:
    m_share = beta1 * m_share + (1.0 - beta1)  # 1 - beta1^k
    v_share = beta2 * v_share + (1.0 - beta2)
    m = beta1 * m + (1.0 - beta1) * g
    v = beta2 * v + (1.0 - beta2) * g * g
    step = lr / m_share * m / (np.sqrt(v / v_share) + eps)
    return step, m, v, m_share, v_share
