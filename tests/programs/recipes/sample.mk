ifneq (,$(wildcard ./.env))
include .env
export $(shell sed 's/=.*//' .env)
endif
.DEFAULT_GOAL := pass-first
F ?= notes.txt
NAME := env
PICKED := $(shell grep API_KEY .env | cut -d= -f2)
Q = @
define show
@true
cat $(1)
endef
define rule
$(1): ; cat $(2)
endef
$(eval $(call rule,made,.env))

pass-first:
	@echo $(PORT) $(if $(API_KEY),set,unset)
pass-handed:
	@true --password $(API_KEY) $(PICKED)
pass-quiet:
	$(Q)true $(API_KEY)
pass-reference:
	true $$API_KEY
pass-sourced:
	set -a; . ./.env; true
pass-fresh: .env
pass-separate-shells:
	cd sub
	test ! -f ../.env || true
pass-help:
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST)
pass-created-once:
	if [ ! -f .env ]; then cp notes.txt .env; fi
pass-checked:
	@grep -q API_KEY .env || echo missing
pass-commented: # stop-plain
pass-doubtful:
ifeq ($(shell id -un),nobody-at-all)
	cat .env
endif
.env:
	echo new > $@

stop-plain:
	-@cat \
	  .$(NAME)
stop-prerequisite: pass-first | stop-plain
stop-listed:
	cat $(MAKEFILE_LIST)
stop-echoed:
	true --password $(API_KEY)
stop-printed:
	@echo $(API_KEY)
stop-exported:
	@echo $$API_KEY
stop-picked:
	@echo $(PICKED)
stop-info:
	$(info $(API_KEY))
stop-automatic: .env notes.txt
	cat $<
stop-called:
	$(call show,.env)
stop-evaluated: made
stop-functions:
	cat $(foreach n,$(filter e%,a env),$(addprefix .,$n))
stop-substituted:
	cat $(F:notes.txt=.env)
stop-specific: F = .env
stop-specific: view
stop-child:
	$(MAKE) -C sub up F=.env
stop-removed:
	$(RM) .env
stop-static: stop-%: ; cat .$(subst static,env,$*)
stop-twice:: ; cat .env
stop-twice:: ; true

view:
	cat $(F)
child:
	@$(MAKE) view
guarded:
ifndef SHOW
	true
else ifeq "$(SHOW)" "1"
	cat .env
endif
show-%:
	cat .$*
