"""Tests of neutrality: the Ewens formula given K = k as a null hypothesis.

Given k types among n items, theta drops out: counts (x_1, ..., x_k), in a random order, have
probability n!/(k! stirling1(n, k) x_1 ... x_k).
"""
