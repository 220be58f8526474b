"""What is kept between runs: two databases under one set of statements, and the queue in front."""
