/* Every report. Each is defined in the file of its name. */
#ifndef REPORT_KINDS_H
#define REPORT_KINDS_H

#include "report/report.h"

extern const struct report_kind files_report;

#endif
