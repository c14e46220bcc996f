// One problem, in the stages that take it from a list of instances to a stored ranking.
#ifndef GFXTUNE_SEARCH_JOB_H
#define GFXTUNE_SEARCH_JOB_H

#include "search/build.h"
#include "search/search.h"

// Set `problem` and zero the rest.
typedef struct {
    const char *problem;
    History history;
    Candidates candidates;
    BuildOrder order;
    LibraryVersions versions; // of the libraries that were opened only for their standing leaders

    bool has_work, measured;
    int card;
    double seconds;
    Samples control;
    Ceiling ceilings[2]; // those that were measured ahead of this problem
    size_t ceiling_count;
    CardReading reading;
    bool has_reading;
} Job;

// Reads the history, and lists and chooses among the instances that need no device for that.
bool job_plan(Job *job, const Search *search, Runner *planner, Error *error);
// Adds the instances of vendors' libraries, and settles the choice.
bool job_choose(Job *job, const Search *search, Runner *runner, Error *error);
bool job_measure(Job *job, const Search *search, Runner *runner, Error *error);
bool job_record(const Job *job, Search *search, Error *error);
// Leaves only the problem.
void job_clear(Job *job);

#endif
