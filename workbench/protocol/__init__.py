"""Read, check and freeze a protocol."""
