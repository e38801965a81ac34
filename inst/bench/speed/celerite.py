"""Prints the seconds that celerite2 takes for a Matern 3/2 fit or likelihood.

Usage: celerite.py fit|likelihood <file of doubles: all x, then all y>
"""
import sys
import timeit

import celerite2
import numpy as np
from scipy.optimize import minimize

x, y = np.fromfile(sys.argv[2]).reshape(2, -1)
START = np.log([1.0, 0.3, 0.3])


def deviance(logs: np.ndarray) -> float:
    sigma, rho, noise = np.exp(logs)
    term = celerite2.terms.Matern32Term(sigma=sigma, rho=rho)
    process = celerite2.GaussianProcess(term)
    process.compute(x, diag=noise**2, quiet=True)
    return -process.log_likelihood(y)


def fit() -> None:
    minimize(deviance, START, method="L-BFGS-B", bounds=[(-8, 5)] * 3)


task = fit if sys.argv[1] == "fit" else lambda: deviance(START)
repeats = 1 if task is fit and len(x) > 1e5 else 7
print(np.median(timeit.repeat(task, number=1, repeat=repeats)))
