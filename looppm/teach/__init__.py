"""Making pass ordering visible: explain one run, compare two, explore many."""
