"""Search by words: two engines that keep postings, and one BM25 that scores them."""
