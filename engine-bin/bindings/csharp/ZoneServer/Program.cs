// A zone server in small: a scout walks past a guard, and the server tells the scout's client.

using System;
using Ninegrid;

using var engine = new Engine(new EngineSettings { Updates = true });
ulong camp = engine.AddMap(new Point(200, 200), new MapSettings { View = ViewMode.Radius, ViewLimit = 100 });
engine.Spawn(EntityKind.Monster, camp, new Point(100, 60), new EntitySettings { Tag = 1, Radius = 10 });
ulong scout = engine.Spawn(EntityKind.Player, camp, new Point(60, 60), new EntitySettings { Tag = 2 });
ulong cart = engine.Spawn(EntityKind.Object, camp, new Point(55, 60), new EntitySettings { Tag = 3 });

for (float x = 60; x <= 140; x += 40)
{
    engine.MoveMany(new[] { new Step(scout, new Point(x, 60)), new Step(cart, new Point(x - 5, 60)) });
    Tick tick = engine.Tick();
    foreach (Alert alert in tick.Alerts)
    {
        if (alert.Kind == AlertKind.Spotted)
        {
            Console.WriteLine($"monster {alert.Observer.Tag} spotted {alert.Subject.Tag}");
        }
    }
    foreach (ViewBatch view in tick.Views)
    {
        foreach (Change change in view.Disappeared)
        {
            Console.WriteLine($"client {view.Viewer.Tag}: delete {change.Subject.Tag}");
        }
        foreach (Change change in view.Appeared)
        {
            Console.WriteLine($"client {view.Viewer.Tag}: create {change.Subject.Tag}");
        }
    }
    foreach (UpdateBatch batch in tick.Updates)
    {
        foreach (Update update in batch.Moves)
        {
            Console.WriteLine($"client {batch.Viewer.Tag}: move {update.Subject.Tag} to {update.At.X}");
        }
    }
}
