/** Runs a job's ranks as processes on this machine, passes their output on, and finds which one failed first. */
package io.pgas.cli.internal.launch;
