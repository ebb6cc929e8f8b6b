"""Taking people in from outside. Each source proposes new rules, and `review` has the last word."""
