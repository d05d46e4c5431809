"""What vc does with a conflict that git leaves: merge a changelog, and label the rest."""
