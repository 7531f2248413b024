// Stands in for the header of a prebuilt dedispersion library.
#pragma once
#pragma GCC system_header
typedef int dedisp_bool;
typedef unsigned long dedisp_size;
typedef struct dedisp_plan_struct *dedisp_plan;
typedef enum { DEDISP_NO_ERROR, DEDISP_UNKNOWN_ERROR } dedisp_error;
extern "C" {
dedisp_error dedisp_create_plan_multi(dedisp_plan *, dedisp_size, float, float,
                                      float, int);
void dedisp_destroy_plan(dedisp_plan);
dedisp_error dedisp_execute(dedisp_plan, dedisp_size, const unsigned char *,
                            dedisp_size, unsigned char *, dedisp_size,
                            unsigned);
dedisp_error dedisp_generate_dm_list(dedisp_plan, float, float, float, float);
dedisp_size dedisp_get_dm_count(dedisp_plan);
const float *dedisp_get_dm_list(dedisp_plan);
const char *dedisp_get_error_string(dedisp_error);
dedisp_size dedisp_get_max_delay(dedisp_plan);
dedisp_error dedisp_set_dm_list(dedisp_plan, const float *, dedisp_size);
dedisp_error dedisp_set_killmask(dedisp_plan, const dedisp_bool *);
}
