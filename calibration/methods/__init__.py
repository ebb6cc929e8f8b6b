"""The published methods, as scikit-learn estimators of (count, rows, columns) grey pictures."""
