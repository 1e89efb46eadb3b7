# This test plants a fault in each reduction at link time. The program has no such switch.
PLANTED := reduce_quotient ample_restrict receptive_timelock_free receptive_keeps_going topology_around \
    local_check_all progress_decide_timelock monitor_step decide_formula decide_delay fingerprint_formula \
    zone_needs crowd_goes_on chain_find
$(BUILD)/tests/fcva/planted_test: override LDFLAGS += $(PLANTED:%=-Wl,--wrap=%)
