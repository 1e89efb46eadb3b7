# Runs fcva beside SPIN and Rumur. BENCH holds the options of tools/bench.py, as in BENCH="--sizes medium".
.PHONY: bench
bench:
	@tools/install-packages $(BUILD_PACKAGES) python3 spin rumur time
	@$(MAKE) $(IN_PARALLEL) all
	$(PYTHON) tools/bench.py --fcva $(BUILD)/fcva $(BENCH)
