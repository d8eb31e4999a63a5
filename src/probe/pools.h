/* The work that waits for the threads of a ThreadPoolExecutor. */
#pragma once

/* A BACKLOG record for each such thread whose queue is not empty. */
void pools_write_backlogs (void);
