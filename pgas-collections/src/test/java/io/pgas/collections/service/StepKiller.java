package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.Location;
import com.sun.jdi.Method;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;
import io.pgas.testing.Child;
import io.pgas.testing.Program;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Kills a process under the debugger, each time at a line of some methods where it has not been killed before. */
final class StepKiller {
    private static final String AGENT = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";
    private static final String END = Agent.class.getName() + ".<init>";

    private final Set<String> methods;
    private final SequencedSet<String> killedAt = new LinkedHashSet<>();

    /** Takes methods as their class's name, in full or under {@code io.pgas.internal}, a dot and their own. */
    StepKiller(String... methods) {
        this.methods = Stream.concat(
                        Stream.of(methods).map(name -> name.startsWith("io.") ? name : "io.pgas.internal." + name),
                        Stream.of(END))
                .collect(Collectors.toSet());
    }

    /** Starts an {@link Agent} and kills it. Returns false if it had joined by then, because no line was left. */
    boolean killAtNextStep(Program agent, int rank) throws Exception {
        Child child = agent.jvmOptions(AGENT).start(rank);
        VirtualMachine machine = attach(child.awaitLine("Listening for transport dt_socket at address:"));
        for (String method : methods) {
            ClassPrepareRequest request = machine.eventRequestManager().createClassPrepareRequest();
            request.addClassFilter(method.substring(0, method.lastIndexOf('.')));
            request.enable();
        }
        while (true) {
            EventSet events = machine.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent loaded) {
                    setBreakpoints(machine, loaded.referenceType());
                } else if (event instanceof BreakpointEvent reached) {
                    killedAt.add(step(reached.location()));
                    String method = name(reached.location().method());
                    child.kill();
                    return !method.equals(END);
                }
            }
            events.resume();
        }
    }

    String lastStep() {
        return killedAt.getLast();
    }

    /** Fails if a method was never reached, as when it has been renamed. */
    void assertEveryMethodWasHit() {
        for (String method : methods) {
            assertTrue(
                    killedAt.stream().anyMatch(step -> step.startsWith(method + ":")),
                    method + " is not in " + killedAt);
        }
    }

    private void setBreakpoints(VirtualMachine machine, ReferenceType type) throws AbsentInformationException {
        for (Location line : type.allLineLocations()) {
            if (methods.contains(name(line.method())) && !killedAt.contains(step(line))) {
                machine.eventRequestManager().createBreakpointRequest(line).enable();
            }
        }
    }

    private static String step(Location line) {
        return name(line.method()) + ":" + line.lineNumber();
    }

    private static String name(Method method) {
        return method.declaringType().name() + "." + method.name();
    }

    private static VirtualMachine attach(String port) throws IOException, IllegalConnectorArgumentsException {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(candidate -> candidate.name().equals("com.sun.jdi.SocketAttach"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        return connector.attach(arguments);
    }
}
