"""What a replay returns: the leaderboard, the history, forecasts, and a state that can be continued and saved."""
