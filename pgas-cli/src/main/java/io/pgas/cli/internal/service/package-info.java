/** The subcommands that run, inspect, sweep and remove a service. */
package io.pgas.cli.internal.service;
