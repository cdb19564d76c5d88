# Exceptions and pthread_exit unwind through the simulator's C library, whose cleanups must then run.
$(BUILD)/bench/simulator/calls/%.o: private CODE += -fexceptions
