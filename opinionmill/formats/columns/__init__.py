"""What each column of a table is for, and reading the columns whose cells depend on one another."""
