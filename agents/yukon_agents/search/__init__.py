"""Fair search. A search is a function of a `Root`, an `Evaluator` and a `Budget`, and gives an `Analysis`."""
