"""Has Cycles compute the inputs that factors and images cannot hold."""
