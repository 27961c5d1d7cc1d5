/* The reports that have no settings. Each is defined in the file of its name. */
#ifndef REPORT_KINDS_H
#define REPORT_KINDS_H

#include "report/report.h"

extern const struct report_kind fd_leaks_report, files_report, tree_report, why_report;

#endif
