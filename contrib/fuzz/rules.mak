.PHONY: fuzz

## fuzz: fuzz the trace reader under ASan and UBSan, for SECONDS (900)
fuzz: all
	@contrib/source/packages.sh fuzz
	@contrib/fuzz/run.sh $(or $(SECONDS),900)
