/** The {@code pgas} command: its entry point, and the options of the subcommands that are not about a service. */
package io.pgas.cli.internal;
