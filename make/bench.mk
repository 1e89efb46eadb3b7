# Runs fcva beside SPIN and Rumur. BENCH holds the options of tools/bench.py, as in BENCH="--sizes medium".
# The timed models run beside TChecker if TCHECKER is the path of its tck-reach.
.PHONY: bench
bench:
	@tools/install-packages $(BUILD_PACKAGES) python3 spin rumur time
	@$(MAKE) $(IN_PARALLEL) all
	$(PYTHON) tools/bench_timed.py --fcva $(BUILD)/fcva $(if $(TCHECKER),--tchecker $(TCHECKER))
	$(PYTHON) tools/bench.py --fcva $(BUILD)/fcva $(BENCH)
