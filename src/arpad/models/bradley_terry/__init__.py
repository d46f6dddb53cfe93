"""The ratings that make all the results likeliest at once, whatever their order."""
