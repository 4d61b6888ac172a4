% Times a goal in SWI-Prolog, and reports on standard error as `relish --stats` does.

:- module(measure, [measure/1, measure_main/0]).

% Loaded now, so that a goal that autoloads from them does not pay for it.
:- use_module(library(aggregate), []).
:- use_module(library(apply), []).
:- use_module(library(error), []).
:- use_module(library(lists), []).

:- meta_predicate measure(0).

% Runs a program of benches/field/.
measure_main :-
    ( current_predicate(user:setup/0) -> user:setup ; true ),
    measure(user:main).

measure(Goal) :-
    ignore(peak_mib(_)), % The first autoload reads the index of the libraries.
    statistics(cputime, Start),
    once(Goal),
    statistics(cputime, End),
    Milliseconds is (End - Start) * 1000,
    format(user_error, "stats: ~3f ms CPU", [Milliseconds]),
    forall(peak_mib(Peak), format(user_error, ", ~1f MiB peak memory", [Peak])),
    nl(user_error).

% The largest resident size so far. Fails where the system does not tell it.
peak_mib(Peak) :-
    exists_file('/proc/self/status'),
    read_file_to_string('/proc/self/status', Status, []),
    split_string(Status, " \t\n", " \t\n", Words),
    once(nextto("VmHWM:", Text, Words)),
    number_string(KiB, Text),
    Peak is KiB / 1024.
