"""One fight at a time: the referee, who follows the order of play, and real dice."""
