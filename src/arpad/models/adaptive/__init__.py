"""A Kalman filter on the Elo scale, which `auto` tunes on the spot."""
