"""Real servers on loopback, for tests and benchmarks. `scripts/install-test-servers` fetches them."""
