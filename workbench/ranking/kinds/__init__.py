"""The kinds of arm, one file each. `workbench.ranking.registry` lists them."""
