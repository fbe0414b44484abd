"""Passes that change the order of iterations, as far as dependences allow."""
