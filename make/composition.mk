# This test weakens two rules at link time, to show that it would notice. The program has no such switch.
$(BUILD)/tests/fcva/composition_test: override LDFLAGS += -Wl,--wrap=local_check_all,--wrap=progress_decide_timelock
