# shellcheck shell=bash

test_an_unknown_command_names_the_nearest() {
    expect_refusal "unknown command 'rnu'; did you mean 'run'?" gfxtune rnu
}
