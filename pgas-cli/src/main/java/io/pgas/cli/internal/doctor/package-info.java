/** Checks that a machine has what ranks need, and says how to mend it. */
package io.pgas.cli.internal.doctor;
