"""Settings times seeds: trained, benchmarked and compared."""
